#pragma once

namespace larmor {

// From now on SIGINT, SIGTERM and SIGUSR1 are only noted, and a file that outgrows its limit gives
// an error instead of SIGXFSZ. This is for programs: a library leaves signals to its caller.
void catch_signals();

bool signal_was_caught(int number);

}  // namespace larmor
