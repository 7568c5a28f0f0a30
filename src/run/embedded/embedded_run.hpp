#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "run/embedded/checkpoint_folders.hpp"
#include "run/run.hpp"

namespace larmor {

// A simulation whose time loop is the caller's. All is collective but the const members and
// get_field. Arrays hold a rank's cells as doubles, x fastest.
class EmbeddedRun {
public:
    // With a folder, it resumes from the point that was found there.
    EmbeddedRun(Setup setup, const std::optional<std::filesystem::path>& folder,
                const ResumePoint& point, const Communicator& ranks);

    const Communicator& ranks() const { return run_->ranks(); }
    const Problem& problem() const { return run_->problem(); }
    const Clock& clock() const { return simulation_->clock(); }
    Box owned() const { return owned_; }

    // Asked before each step. If it is true on any rank, that step is the last, and these give
    // false.
    using Interrupt = std::function<bool()>;
    bool step(std::int64_t steps, const Interrupt& interrupt = {});
    bool advance(double time, const Interrupt& interrupt = {});

    void get_field(const std::string& name, double* values, Int3 extent);
    void set_field(const std::string& name, const double* values, Int3 extent);

    double diagnostic(const std::string& name);
    // Copies the case, the model and the tables aside. The next three need that, since the
    // originals may be edited or out of reach by then.
    void keep_inputs();

    // Sets a key of the case, and compiles what that changes. On failure all stays as it was.
    void change(const std::string& assignment);

    // Compiles an expression, unless it is among the latest, and gives its shape.
    const Evaluation& prepare_to_evaluate(const std::string& expression);
    // Its components, one after another: a number each, or this rank's cells.
    void evaluate(const std::string& expression, double* values);

    std::vector<ParticleArray> particles();

    void checkpoint(const std::filesystem::path& folder);

private:
    int checked_field(const std::string& name, Int3 extent) const;
    void require_finite(const std::string& name, const double* values) const;
    void prepare();
    bool changes_a_walled_face_field(int field, const double* values);
    void require_both_faces() const;
    void finish_sends();
    bool take_step(std::optional<double> end, const Interrupt& interrupt);
    void rebuild(const CaseDocument& document, const std::vector<std::string>& expressions);
    CaseDocument kept_case() const;

    Log log_;
    CheckpointFolders folders_;
    std::shared_ptr<const Hardware> hardware_;
    std::unique_ptr<Run> run_;
    Simulation* simulation_;
    std::vector<std::string> expressions_;  // as in Problem::evaluations
    std::optional<TemporaryFolder> inputs_;
    Box owned_;
    std::optional<Readings> readings_;                  // of the present state
    std::set<std::string> set_fields_, changed_faces_;  // since the time step was chosen
    std::exception_ptr failed_step_;                    // the state is then at no known time
};

}  // namespace larmor
