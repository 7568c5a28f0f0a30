#include "io/snapshots.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "comm/together.hpp"
#include "io/state/gather.hpp"
#include "io/state/partial_file.hpp"
#include "io/state/piece_buffer.hpp"
#include "io/state/snapshot_index.hpp"

namespace larmor {
namespace {

// A snapshot passes two stages in the background: every rank drains its pieces into the file, and
// then the root publishes it. The ranks agree on the outcome of each.
struct UnfinishedSnapshot {
    UnfinishedSnapshot(const std::filesystem::path& path, std::int64_t its_number,
                       StateHeader its_header, const Communicator& ranks)
        : number(its_number), header(std::move(its_header)), file(path, header, ranks) {}

    std::int64_t number;
    StateHeader header;
    PartialStateFile file;
    bool drained = false;
    std::future<void> stage;  // last, so that it is waited for before the rest is destroyed

    bool busy() const {
        return stage.valid() &&
               stage.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    }
};

}  // namespace

struct SnapshotWriter::State {
    std::filesystem::path folder;
    SnapshotOptions options;
    Communicator ranks;
    std::optional<SnapshotIndex> index;  // on the root
    std::int64_t count = 0;
    PieceBuffer buffer;
    std::unique_ptr<UnfinishedSnapshot> unfinished;

    void copy_fields(FieldStore& fields, UnfinishedSnapshot& snapshot) {
        const Precision precision = snapshot.header.grid.precision;
        const std::int64_t owned = fields.owned().cells();
        const std::int64_t share = owned + std::min(owned, piece_cells);  // trading rows is uneven
        buffer.reset(std::min(options.buffer_bytes,
                              share * std::ssize(snapshot.header.fields) * bytes_of(precision)));
        gather_pieces(fields, precision, ranks, [&](const Piece& piece) {
            if (!buffer.add(piece)) snapshot.file.write(piece);
        });
    }

    void begin(StateHeader header, FieldStore* fields, std::vector<ParticleArray> particles) {
        together(ranks, [&] { options.lock.confirm(); });
        header.grid.precision = options.precision.value_or(header.grid.precision);
        header.record.parameters = options.parameters;
        header.record.constants = options.constants;
        header.particles = datasets_of(particles);
        auto snapshot = std::make_unique<UnfinishedSnapshot>(
            folder / snapshot_name(options.series, count), count, std::move(header), ranks);
        if (fields != nullptr) copy_fields(*fields, *snapshot);
        snapshot->stage = std::async(std::launch::async,
                                     [this, &file = snapshot->file, arrays = std::move(particles)] {
                                         for (const Piece& piece : buffer.pieces())
                                             file.write(piece);
                                         file.write(arrays);
                                         file.finish();
                                     });
        unfinished = std::move(snapshot);
        ++count;
    }

    // Waits for the present stage and starts the next. A failure discards the snapshot.
    void end_stage() {
        std::unique_ptr<UnfinishedSnapshot> snapshot = std::move(unfinished);
        together(ranks, [&] {
            if (snapshot->stage.valid()) snapshot->stage.get();
        });
        if (snapshot->drained) return;
        snapshot->drained = true;
        if (index) {
            snapshot->stage = std::async(std::launch::async, [&list = *index, &done = *snapshot] {
                list.publish(done.number, done.header);
            });
        }
        unfinished = std::move(snapshot);
    }
};

SnapshotWriter::SnapshotWriter(const std::filesystem::path& folder, const SnapshotOptions& options,
                               const Communicator& ranks)
    : state_(std::make_unique<State>(State{folder, options, ranks})) {
    const std::int64_t first_free = together(ranks, [&]() -> std::int64_t {
        return ranks.is_root()
                   ? state_->index
                         .emplace(folder, options.series, options.resumed_step, options.lock)
                         .first_free_number()
                   : 0;
    });
    state_->count = std::max(ranks.broadcast_value(first_free), options.resumed_count);
}

SnapshotWriter::~SnapshotWriter() = default;

void SnapshotWriter::write(FieldStore& fields, double time, std::int64_t step,
                           std::vector<ParticleArray> particles) {
    finish();
    state_->begin({fields.geometry(), fields.names(), {time, step}}, &fields, std::move(particles));
}

void SnapshotWriter::write(const Geometry& grid, double time, std::int64_t step,
                           std::vector<ParticleArray> particles) {
    finish();
    state_->begin({grid, {}, {time, step}}, nullptr, std::move(particles));
}

void SnapshotWriter::finish() {
    while (state_->unfinished) state_->end_stage();
}

void SnapshotWriter::finish_if_drained() {
    if (!state_->unfinished) return;
    const std::int64_t busy = state_->unfinished->busy() ? 1 : 0;
    if (state_->ranks.allreduce(busy, Reduce::max) == 0) state_->end_stage();
}

std::int64_t SnapshotWriter::count() const { return state_->count; }

}  // namespace larmor
