// The main() of tests that run on several ranks. Rank 0 reports as usual, the others print only
// their failures, and every rank fails if any does.

#include <gmock/gmock.h>
#include <mpi.h>

#include <cstdio>
#include <string>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace {

class FailurePrinter : public testing::EmptyTestEventListener {
public:
    explicit FailurePrinter(int rank) : rank_(rank) {}

    void OnTestStart(const testing::TestInfo& test) override {
        test_ = std::string(test.test_suite_name()) + "." + test.name();
    }

    void OnTestPartResult(const testing::TestPartResult& result) override {
        if (!result.failed()) return;
        const char* file = result.file_name() != nullptr ? result.file_name() : "unknown file";
        std::fprintf(stderr, "[  FAILED  ] %s on rank %d\n%s:%d: %s\n", test_.c_str(), rank_, file,
                     result.line_number(), result.message());
    }

private:
    int rank_;
    std::string test_;
};

void print_only_failures(int rank) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(rank));
}

// Open MPI leaks from plugins that it then unloads, which no suppression can name. So leaks are
// looked for between its start and its end.
void start_mpi(int& argc, char**& argv) {
#ifdef __SANITIZE_ADDRESS__
    const __lsan::ScopedDisabler unchecked;
#endif
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
}

void finish_mpi() {
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    MPI_Finalize();
}

}  // namespace

int main(int argc, char** argv) {
    start_mpi(argc, argv);
    testing::InitGoogleMock(&argc, argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0) print_only_failures(rank);

    int status = RUN_ALL_TESTS();
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    finish_mpi();
    return status;
}
