#include "acc/emit/particles.hpp"

#include <algorithm>
#include <cmath>

#include "acc/emit/code.hpp"
#include "acc/emit/prelude.hpp"
#include "acc/emit/spelling.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

constexpr std::int64_t particle_block_threads = 128;
constexpr std::size_t most_particle_words = 480;  // CUDA passes a kernel at most 4 KB

std::string exact(double value) { return literal(value, Precision::float64); }

void write_shape(Code& code, const Equations& equations, int number, const Layout& layout) {
    const Geometry& grid = equations.geometry;
    const Species& species = equations.species[number];
    code.blank();
    code.line("namespace larmor::prelude::particle_kernel {{");
    code.line("using Real = double;");
    code.open("struct Shape");
    code.line("using Stored = {};", real_type(layout.precision));
    code.line("static constexpr int record = {}, points = {};", species.record_doubles(),
              species.points);
    code.line("static constexpr int row_axis = {}, middle_axis = {};", layout.order.axes[0],
              layout.order.axes[1]);
    code.line("static constexpr bool slides = {};", grid.slides());
    for (int axis = 0; axis < 3; ++axis) {
        const double origin = grid.origin.at(axis), size = grid.size.at(axis);
        code.open("struct {}", "XYZ"[axis]);
        code.line("static constexpr int number = {}, cells = {};", axis, grid.cells[axis]);
        code.line("static constexpr double origin = {}, size = {}, last = {};", exact(origin),
                  exact(size), exact(std::nextafter(origin + size, origin)));
        code.line("static constexpr i64 stride = {};", layout.strides()[axis]);
        code.line("static constexpr bool periodic = {}, stretched = {};", grid.periodic.at(axis),
                  grid.stretched.at(axis) != nullptr);
        code.close(";");
    }
    code.close(";");
}

// Opens a function in which `a` is the arguments, and `worker` the worker's number.
void open_entry(Code& code, const char* name, const char* arguments, Backend backend) {
    if (backend == Backend::cpu) {
        code.open(
            R"(extern "C" __attribute__((flatten)) void {}(const {}* given, int worker, int, int))",
            name, arguments);
        code.line("const {} a = *given;", arguments);
        return;
    }
    code.open(R"(extern "C" __global__ void {}(const __grid_constant__ {} a))", name, arguments);
    code.line("const i64 worker = i64{{blockIdx.x}} * blockDim.x + threadIdx.x;");
}

class ParticleWriter {
public:
    ParticleWriter(Code& code, const Graph& graph, const ParticleKernel& kernel)
        : code_(code),
          graph_(graph),
          kernel_(kernel),
          fields_(kernel.sampled(graph)),
          arguments_(kernel.arguments(graph)) {
        if (fields_.size() + arguments_.size() <= most_particle_words) return;
        throw InputError(fmt::format(
            "the rules of particles use more than {} fields and values that change with time",
            most_particle_words));
    }

    void write_arguments() {
        code_.open("struct Arguments");
        code_.line("ParticleLaunch launch;");
        if (!fields_.empty()) code_.line("const Shape::Stored* field[{}];", fields_.size());
        if (!arguments_.empty()) code_.line("double scalar[{}];", arguments_.size());
        code_.close(";");
    }

    void write_prefetches() {
        if (fields_.empty()) return;
        code_.line(
            "const double* const ahead = a.launch.records + particle_ahead(a.launch, particle) * "
            "Shape::record;");
        code_.line("const Sampler<Shape> later(a.launch, image_in_box<Shape>(a.launch, ahead));");
        for (std::size_t field = 0; field < fields_.size(); ++field)
            code_.line("later.prefetch(a.field[{}]);", field);
    }

    // Every value is worked out before any is stored.
    void write_particle() {
        code_.line("double* const record = a.launch.records + particle * Shape::record;");
        if (!fields_.empty())
            code_.line(
                "const Sampler<Shape> sample(a.launch, image_in_box<Shape>(a.launch, record));");
        const auto is_given = [&](NodeId id) { return std::ranges::count(arguments_, id) > 0; };
        for (const NodeId id : reachable(graph_, kernel_.roots(), is_given))
            code_.line("const {} {} = {};", is_condition(graph_[id].op) ? "bool" : "Real",
                       value_name(id), definition(id));
        for (const auto [variable, value] : kernel_.stores)
            code_.line("record[{}] = {};", 1 + variable, value_name(value));
        for (int number = 0; const NodeId value : kernel_.values)
            code_.line("a.launch.values[{} * a.launch.capacity + particle] = {};", number++,
                       value_name(value));
        if (kernel_.wraps) code_.line("wrap_position<Shape>(a.launch, record);");
    }

private:
    std::string definition(NodeId id) const {
        const Node& node = graph_[id];
        if (const auto given = std::ranges::find(arguments_, id); given != arguments_.end())
            return fmt::format("a.scalar[{}]", given - arguments_.begin());
        if (node.op == Op::constant) return exact(node.value);
        if (node.op != Op::particle) return operation_text(node, value_name);
        const ParticleLeaf leaf = ParticleLeaf::of(node);
        switch (leaf.kind) {
            case ParticleLeaf::Kind::variable: return fmt::format("record[{}]", 1 + leaf.index);
            case ParticleLeaf::Kind::identity: return "record[0]";
            case ParticleLeaf::Kind::count: return "static_cast<Real>(a.launch.total)";
            case ParticleLeaf::Kind::random:
                return fmt::format("uniform<Real>(a.launch.seed, {}U, static_cast<i64>(record[0]))",
                                   leaf.index);
            case ParticleLeaf::Kind::sample:
                return fmt::format("sample(a.field[{}])",
                                   std::ranges::find(fields_, leaf.index) - fields_.begin());
            default: throw std::logic_error("a particle's rate was never replaced");
        }
    }

    Code& code_;
    const Graph& graph_;
    const ParticleKernel& kernel_;
    std::vector<FieldId> fields_;
    std::vector<NodeId> arguments_;
};

}  // namespace

std::string particle_kernel_source(const Equations& equations, const ParticleKernel& kernel,
                                   Backend backend, const Layout& layout) {
    Code code;
    ParticleWriter writer(code, equations.graph, kernel);
    write_shape(code, equations, kernel.species, layout);
    writer.write_arguments();
    write_data_tables(code, equations.graph, kernel.roots());
    open_entry(code, "on_particles", "Arguments", backend);
    code.open("share_items(worker, a.launch.workers, a.launch.count, [&](i64 particle)");
    if (backend == Backend::cpu) writer.write_prefetches();
    writer.write_particle();
    code.close(");");
    code.close();
    code.line("}}");
    return prelude_text("particles.hpp") + code.text();
}

std::string particle_pass_source(const Equations& equations, int species, Backend backend,
                                 const Layout& layout) {
    Code code;
    write_shape(code, equations, species, layout);
    open_entry(code, "particle_pass", "ParticlePass", backend);
    code.line("PassWorker<Shape>(a, worker).run();");
    code.close();
    code.line("}}");
    return prelude_text("particle_passes.hpp") + code.text();
}

LaunchShape particle_shape(Backend backend, std::int64_t workers) {
    if (backend == Backend::cpu) return {.blocks = {workers, 1, 1}};
    return {.blocks = {divide_up(workers, particle_block_threads), 1, 1},
            .threads = {particle_block_threads, 1, 1}};
}

}  // namespace larmor::acc
