#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>
#include "io/named_texts.hpp"

namespace larmor {

// An array of a record file. Its name may have a group in front, as in "xy/ux".
struct RecordArray {
    enum class Type { float64, float32, int64 };

    std::string name;
    std::string description;
    std::string dimensions;           // their names with spaces between, "t" first for a record's
    std::vector<std::int64_t> shape;  // of one record's part, slowest first
    Type type = Type::float64;

    std::int64_t size() const;
    friend bool operator==(const RecordArray&, const RecordArray&) = default;
};

struct Coordinate {
    std::string name;
    std::vector<double> values;

    friend bool operator==(const Coordinate&, const Coordinate&) = default;
};

// What each record of a file holds, beside `t` and `step`.
struct RecordLayout {
    std::vector<Coordinate> coordinates;
    std::vector<RecordArray> arrays;
    std::string coordinate_system;  // of a curved grid
    NamedTexts parameters, constants;

    friend bool operator==(const RecordLayout&, const RecordLayout&) = default;
};

struct Record {
    double time = 0;
    std::int64_t step = 0;
    std::vector<std::vector<double>> arrays;  // as in the layout
};

// Consecutive records with one layout: the contents of a file.
struct Segment {
    RecordLayout layout;
    std::vector<Record> records;
};

// A reader, or a kill, finds either the old file or the new. Equal segments give equal bytes.
void write_segment(const std::filesystem::path& path, const Segment& segment);

// Throws ReadFailure, or another std::runtime_error for a file that write_segment didn't make.
Segment read_segment(const std::filesystem::path& path);

}  // namespace larmor
