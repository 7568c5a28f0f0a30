#include "acc/sema/shipped.hpp"

#include <span>

namespace larmor::acc {
namespace {

struct ShippedFile {
    std::string_view file_name;
    std::string_view text;

    std::string_view name() const { return file_name.substr(0, file_name.rfind('.')); }
};

constexpr ShippedFile model_files[] = {
#include "embedded/models.inc"
};

constexpr ShippedFile library_files[] = {
#include "embedded/library.inc"
};

std::vector<std::string> names_of_files(std::span<const ShippedFile> files) {
    std::vector<std::string> names;
    for (const ShippedFile& file : files) names.emplace_back(file.name());
    return names;
}

}  // namespace

std::optional<std::string_view> shipped_text(std::string_view name) {
    for (const std::span<const ShippedFile> files :
         {std::span<const ShippedFile>(model_files), std::span<const ShippedFile>(library_files)}) {
        for (const ShippedFile& file : files) {
            if (file.name() == name) return file.text;
        }
    }
    return std::nullopt;
}

std::vector<std::string> shipped_models() { return names_of_files(model_files); }
std::vector<std::string> shipped_libraries() { return names_of_files(library_files); }

}  // namespace larmor::acc
