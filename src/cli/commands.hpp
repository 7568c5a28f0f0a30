#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/job.hpp"
#include "grid/scaling_model.hpp"
#include "io/case_document.hpp"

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

struct RunArguments {
    CaseArguments input;
    std::string folder;  // empty unless given
    bool resume = false;
    bool overwrite = false;
};

struct BenchArguments {
    CaseArguments input;
    std::int64_t steps = 20;
    bool json = false;
};

struct VerifyArguments {
    CaseArguments input;
    bool json = false;
};

struct PlanArguments {
    CaseArguments input;
    Machine machine;
    Rates rates;
    bool json = false;
};

Status run_command(const RunArguments& arguments, Job& job);
Status check_command(const CaseArguments& arguments, Job& job);
Status bench_command(const BenchArguments& arguments, Job& job);
Status verify_command(const VerifyArguments& arguments, Job& job);
Status plan_command(const PlanArguments& arguments, Job& job);
Status doctor_command(Job& job);

}  // namespace larmor
