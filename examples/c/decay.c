/* Sets a helical field from C, and follows its resistive decay: brms = exp(-eta t).
 *
 *     mpirun -n 2 ./decay resistive.toml FOLDER [KEY=VALUE...]
 */
#include <larmor.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
    if (status == LARMOR_OK) return;
    fprintf(stderr, "error: %s\n", larmor_message());
    MPI_Abort(MPI_COMM_WORLD, status);
}

static void set_profile(LarmorSimulation* simulation, const char* name, double (*of_z)(double)) {
    LarmorGrid grid;
    check(larmor_get_grid(simulation, &grid));
    const int64_t plane = grid.extent[0] * grid.extent[1];
    double* values = malloc(sizeof(double) * plane * grid.extent[2]);
    for (int64_t k = 0; values != NULL && k < grid.extent[2]; ++k) {
        const double z = grid.origin[2] + (grid.first[2] + k + 0.5) * grid.spacing[2];
        for (int64_t i = 0; i < plane; ++i) values[k * plane + i] = of_z(z);
    }
    check(larmor_set_field(simulation, name, values, grid.extent));
    free(values);
}

int main(int count, char** words) {
    if (count < 3) {
        fprintf(stderr, "usage: %s CASE FOLDER [KEY=VALUE...]\n", words[0]);
        return LARMOR_BAD_INPUT;
    }
    int provided, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    LarmorSimulation* simulation;
    check(larmor_create(MPI_COMM_WORLD, words[1], (const char* const*)words + 3, &simulation));
    set_profile(simulation, "ax", sin);
    set_profile(simulation, "ay", cos);

    if (rank == 0) puts("t,brms");
    for (int i = 0; i <= 4; ++i) {
        double brms;
        check(larmor_advance(simulation, 0.5 * i));
        check(larmor_diagnostic(simulation, "brms", &brms));
        if (rank == 0) printf("%g,%.17g\n", 0.5 * i, brms);
    }

    check(larmor_checkpoint(simulation, words[2]));
    check(larmor_destroy(simulation));
    MPI_Finalize();
    return 0;
}
