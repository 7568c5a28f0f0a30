#pragma once

#include <functional>

#include "engine/arrays.hpp"
#include "engine/box_copier.hpp"
#include "grid/field_store.hpp"

namespace larmor {

// Moves boxes of cells between arrays and ordinary host memory, through small buffers.
class Staging {
public:
    static constexpr std::int64_t buffer_bytes = std::int64_t{2} << 20;

    Staging(const Arrays& arrays, const BoxCopier& copier, Device& device, Stream& stream);

    // Boxes are in the subdomain's cells.
    void download(std::byte* array, const Box& box, std::span<std::byte> values);
    void upload(std::byte* array, const Box& box, std::span<const std::byte> values);

private:
    // Calls `move` with each part of the box that fits the buffer, and its bytes' place.
    void in_parts(
        const Box& box,
        const std::function<void(const Box&, std::int64_t offset, std::int64_t bytes)>& move) const;

    const Arrays& arrays_;
    const BoxCopier& copier_;
    Stream& stream_;
    Buffer on_device_, on_host_;
};

// Some of a subdomain's arrays, as files see them.
class ArrayStore final : public FieldStore {
public:
    using Locator = std::function<std::byte*(int field)>;

    ArrayStore(Staging& staging, const Geometry& geometry, Box owned,
               std::vector<std::string> names, Locator array_of)
        : staging_(staging),
          geometry_(geometry),
          owned_(owned),
          names_(std::move(names)),
          array_of_(std::move(array_of)) {}

    const Geometry& geometry() const override { return geometry_; }
    std::vector<std::string> names() const override { return names_; }
    Box owned() const override { return owned_; }

    void read(int field, const Box& box, std::span<std::byte> values) override {
        staging_.download(array_of_(field), box.moved(-owned_.begin), values);
    }
    void write(int field, const Box& box, std::span<const std::byte> values) override {
        staging_.upload(array_of_(field), box.moved(-owned_.begin), values);
    }

private:
    Staging& staging_;
    Geometry geometry_;
    Box owned_;
    std::vector<std::string> names_;
    Locator array_of_;
};

}  // namespace larmor
