#include "base/text.hpp"

#include <fmt/core.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <span>
#include <stdexcept>
#include <system_error>

#include "base/error.hpp"

namespace larmor {
namespace {

[[noreturn]] void refuse_text(const std::string& name, const std::string& reason) {
    throw InputError(Place{.file = name}, reason);
}

// Of the encodings that the manual promises, the one that ICU finds likeliest. ICU tells the 8-bit
// encodings apart by language, which a case file hasn't enough of, so they all count as one.
std::string encoding_of(std::string_view bytes) {
    constexpr int least_confidence = 25;  // ICU gives any bytes 10 as UTF-16, and ASCII 15 as UTF-8
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int>(bytes.size()), &status);
    int count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (const UCharsetMatch* match : std::span(matches, count)) {
        const std::string_view name = ucsdet_getName(match, &status);
        if (name.starts_with("UTF-") && ucsdet_getConfidence(match, &status) >= least_confidence) {
            return std::string(name);
        }
    }
    return "windows-1252";
}

std::string to_utf8(std::string_view bytes, const std::string& name) {
    const auto is_ascii = [](unsigned char byte) { return byte > 0 && byte < 0x80; };
    if (std::ranges::all_of(bytes, is_ascii)) return std::string(bytes);
    const std::string encoding = encoding_of(bytes);
    if (encoding.starts_with("UTF-16") && bytes.size() % 2 != 0) {
        refuse_text(name, "this UTF-16 text ends inside a character; save it again as UTF-8");
    }
    const icu::UnicodeString decoded(bytes.data(), static_cast<int>(bytes.size()),
                                     encoding.c_str());
    if (decoded.isBogus() != 0) throw std::runtime_error("this ICU library can't read " + encoding);
    std::string text;
    return decoded.toUTF8String(text);
}

std::string_view without_utf8_marks(std::string_view text) {
    while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return text;
}

char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// An insertion, deletion, change or swap of neighbours costs `edit_cost`; a change of case costs 1.
constexpr std::size_t edit_cost = 4;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
    for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j * edit_cost;
    const auto alike = [&](std::size_t i, std::size_t j) {
        return lower_case(a[i - 1]) == lower_case(b[j - 1]);
    };
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i * edit_cost;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : alike(i, j) ? 1 : edit_cost;
            row[j] = std::min({old[j] + edit_cost, row[j - 1] + edit_cost, old[j - 1] + change});
            if (i > 1 && j > 1 && alike(i, j - 1) && alike(i - 1, j)) {
                row[j] = std::min(row[j], older[j - 2] + edit_cost);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::size_t most_mebibytes) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        refuse_text(path.string(), "this is a folder, not a file");
    }
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    for (std::array<char, 1U << 14U> block; file && bytes.size() <= most_mebibytes << 20U;) {
        file.read(block.data(), block.size());
        bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    }
    if (!file.is_open() || file.bad()) {
        refuse_text(path.string(), "cannot read it: " + std::generic_category().message(errno));
    }
    return decode_text(bytes, path.string(), most_mebibytes);
}

std::string decode_text(std::string_view bytes, const std::string& name,
                        std::size_t most_mebibytes) {
    if (bytes.starts_with("\x89HDF")) refuse_text(name, "this is an HDF5 file, not a text file");
    if (bytes.size() > most_mebibytes << 20U) {
        refuse_text(name, fmt::format("too large: it may have at most {} MiB", most_mebibytes));
    }
    const std::string decoded = to_utf8(without_utf8_marks(bytes), name);
    std::string_view rest = without_utf8_marks(decoded);
    if (rest.ends_with('\x1A')) rest.remove_suffix(1);  // the end-of-file mark of DOS editors

    std::string text;
    char previous = '\n';
    for (const char byte : rest) {
        if (static_cast<unsigned char>(byte) < ' ' && (byte < '\t' || byte > '\r')) {
            refuse_text(name, fmt::format("not a text file: line {} has the control byte 0x{:02X}",
                                          std::count(text.begin(), text.end(), '\n') + 1,
                                          static_cast<int>(byte)));
        }
        if (byte != '\n' || previous != '\r') text += byte == '\r' ? '\n' : byte;
        previous = byte;
    }
    return text;
}

std::string suggestion(std::string_view given, const std::vector<std::string>& candidates) {
    constexpr std::size_t longest_compared = 100;
    if (given.size() > longest_compared) return "";
    // One edit for every three letters, and any changes of case that cost less than another.
    const std::size_t edits = given.size() < 2 ? 0 : std::max<std::size_t>(1, given.size() / 3);
    std::size_t nearest = (edits + 1) * edit_cost;
    const std::string* best = nullptr;
    for (const std::string& candidate : candidates) {
        if (candidate == given || candidate.size() > given.size() + edits) continue;
        const std::size_t distance = edit_distance(given, candidate);
        if (distance < nearest) {
            nearest = distance;
            best = &candidate;
        }
    }
    return best == nullptr ? "" : fmt::format("; did you mean '{}'?", *best);
}

}  // namespace larmor
