/* Takes a run of the program eight steps further, in its own folder. Usage: resume_test CASE FOLDER
 */
#include <larmor.h>
#include <stdio.h>

int main(int count, char** words) {
    LarmorSimulation* simulation = NULL;
    MPI_Init(&count, &words);
    const int failed = larmor_resume(MPI_COMM_WORLD, words[1], NULL, words[2], &simulation) ||
                       larmor_step(simulation, 8) || larmor_checkpoint(simulation, words[2]) ||
                       larmor_destroy(simulation);
    fputs(larmor_message(), stderr);
    MPI_Finalize();
    return failed;
}
