#include "engine/kernel_loader.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "comm/doze.hpp"
#include "comm/together.hpp"

namespace larmor {
namespace {

void attempt(const KernelSource& source, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::runtime_error&) {
        if (!source.may_fail) throw;
    }
}

}  // namespace

KernelLoader::KernelLoader(const Communicator& ranks, Device& device, const KernelCache& cache)
    : ranks_(ranks),
      alike_(ranks.split(device.target().name + std::to_string(device.target().vector_bytes))),
      device_(device),
      cache_(cache) {}

std::vector<std::shared_ptr<const Function>> KernelLoader::load(
    std::span<const KernelSource> sources) {
    std::vector<KernelSource> fresh;
    for (const KernelSource& source : sources) {
        if (loaded_.emplace(source.text, nullptr).second) fresh.push_back(source);
    }
    load_new(fresh);
    std::vector<std::shared_ptr<const Function>> functions;
    for (const KernelSource& source : sources) functions.push_back(loaded_.at(source.text));
    return functions;
}

void KernelLoader::load_new(std::span<const KernelSource> sources) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::string> binaries(sources.size());
    std::exception_ptr failure;
    try {
        if (alike_.is_root()) binaries = binaries_for(sources);
    } catch (...) {
        failure = std::current_exception();
    }
    doze_until_all_arrive(ranks_);
    agree_on(ranks_, failure);
    for (std::string& binary : binaries) alike_.broadcast(binary);

    together(ranks_, [&] {
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (binaries[i].empty()) continue;  // it may fail, and did
            attempt(sources[i],
                    [&] { loaded_[sources[i].text] = device_.load(binaries[i], sources[i].name); });
        }
    });
    summary_.kernels += static_cast<int>(sources.size());
    summary_.seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<std::string> KernelLoader::binaries_for(std::span<const KernelSource> sources) {
    const std::string identity = device_.compiler_identity() + '\n';
    std::vector<std::string> binaries(sources.size());
    std::vector<std::size_t> missing;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (auto found = cache_.find(identity + sources[i].text)) {
            binaries[i] = std::move(*found);
            ++summary_.cached;
        } else {
            missing.push_back(i);
        }
    }

    std::atomic<std::size_t> taken = 0;
    const auto compile_some = [&] {
        for (std::size_t next = taken++; next < missing.size(); next = taken++) {
            const std::size_t i = missing[next];
            attempt(sources[i], [&] {
                binaries[i] = device_.compile(sources[i].text);
                cache_.store(identity + sources[i].text, binaries[i]);
            });
        }
    };
    const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    std::vector<std::future<void>> workers(std::min(cores, missing.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, compile_some);
    for (auto& worker : workers) worker.get();
    return binaries;
}

}  // namespace larmor
