#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "case/case_document.hpp"
#include "cli/job.hpp"
#include "tools/options.hpp"

namespace larmor {

// [CASE] [KEY=VALUE ...]
class CaseArguments {
public:
    std::vector<std::string> words;

    std::optional<std::string> case_file() const;
    bool overrides(const std::string& key) const;

    // The case, or else the standard benchmark with `defaults` set, and then the overrides.
    CaseDocument document(const std::vector<std::string>& defaults = {}) const;

    // Throws InputError if no case is named.
    CaseDocument required_document() const;
};

struct NewArguments {
    std::string name;  // empty to list the cases
    std::string file;  // empty unless given
};

struct RunArguments {
    CaseArguments input;
    std::string folder;  // empty unless given
    bool resume = false;
    bool overwrite = false;
};

struct BenchArguments : BenchOptions {
    CaseArguments input;
    bool json = false;
};

struct VerifyArguments {
    CaseArguments input;
    bool json = false;
};

struct PlanArguments : PlanOptions {
    CaseArguments input;
    bool json = false;
};

Status new_command(const NewArguments& arguments, Job& job);
Status run_command(const RunArguments& arguments, Job& job);
Status branch_command(const RunArguments& arguments, Job& job);  // its first word is the parent
Status check_command(const CaseArguments& arguments, Job& job);
Status bench_command(const BenchArguments& arguments, Job& job);
Status verify_command(const VerifyArguments& arguments, Job& job);
Status plan_command(const PlanArguments& arguments, Job& job);
Status doctor_command(const DoctorOptions& options, Job& job);

// Replaces this process with a Python that calls main(program, words) in a module of python/larmor.
[[noreturn]] void become_python(const std::string& module, const std::vector<std::string>& words);

}  // namespace larmor
