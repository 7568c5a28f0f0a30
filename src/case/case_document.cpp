#include "case/case_document.hpp"

#include <algorithm>
#include <utility>

#include <span>
#include "acc/sema/find_files.hpp"
#include "acc/sema/model.hpp"
#include "base/text.hpp"
#include "case/overrides.hpp"
#include "case/parse.hpp"
#include "case/render.hpp"
#include "case/table_paths.hpp"

namespace larmor {
namespace {

void make_absolute(Entry* entry) {
    if (entry == nullptr || entry->kind != Entry::Kind::string) return;
    if (!entry->folder || entry->text.empty()) return;
    entry->text = std::filesystem::absolute(entry->path()).string();
}

// A table's path starts at the file that names it. One with no copy becomes absolute.
void move_tables(Entry& entry, const std::map<std::filesystem::path, std::string>& copies) {
    for (Entry& child : entry.children) move_tables(child, copies);
    if (entry.kind != Entry::Kind::string || !entry.folder) return;
    entry.text = with_table_paths(entry.text, [&](const std::string& written) {
        entry.folder.reset();
        const std::filesystem::path path =
            std::filesystem::path(entry.place.file).parent_path() / written;
        return copies.contains(path) ? copies.at(path) : std::filesystem::absolute(path).string();
    });
}

// The elements of a list, or a lone value.
std::span<Entry> entries_in(Entry* entry) {
    if (entry == nullptr) return {};
    return entry->kind == Entry::Kind::list ? std::span(entry->children) : std::span(entry, 1);
}

}  // namespace

CaseDocument CaseDocument::from_file(const std::filesystem::path& path) {
    const std::string text = read_text_file(path);
    return CaseDocument(parse_toml(SourceLines(text, path.string()), path.parent_path()));
}

CaseDocument CaseDocument::from_text(std::string_view text, const std::string& name,
                                     const std::filesystem::path& folder) {
    const std::string decoded = decode_text(text, name);
    return CaseDocument(parse_toml(SourceLines(decoded, name), folder));
}

CaseDocument CaseDocument::benchmark() {
    const std::initializer_list<std::pair<const char*, const char*>> cases{
#include "embedded/benchmark.inc"
    };
    return from_text(cases.begin()->second, cases.begin()->first, {});
}

void CaseDocument::set(std::string_view assignment) { apply_override(root_, assignment); }

void CaseDocument::set_text(std::string_view key, const std::string& text) {
    set_string(root_, key, text);
}

void CaseDocument::remove(std::string_view table, std::string_view key) {
    if (Entry* found = table.empty() ? &root_ : root_.find(table))
        std::erase_if(found->children, [&](const Entry& entry) { return entry.key == key; });
}

void CaseDocument::use_copied_tables(const std::map<std::filesystem::path, std::string>& copies) {
    move_tables(root_, copies);
}

std::string CaseDocument::render() const {
    Entry root = root_;
    for (Entry& model : entries_in(root.find("model"))) {
        if (!acc::names_shipped_model({model.text, model.folder.value_or("")}))
            make_absolute(&model);
    }
    for (Entry& forcing : entries_in(root.find("forcing"))) {
        if (Entry* kind = forcing.find("kind"); kind != nullptr && kind->text.ends_with(".ac"))
            make_absolute(kind);
    }
    if (Entry* initial = root.find("initial")) make_absolute(initial->find("file"));
    move_tables(root, {});
    return render_toml(root);
}

}  // namespace larmor
