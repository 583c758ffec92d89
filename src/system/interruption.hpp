// SIGUSR1, SIGTERM and SIGINT ask a run to save and stop. Ranks look at step boundaries.
#pragma once

namespace shakedown {

// A second SIGINT ends the process at once.
void catch_interruptions();

bool interruption_requested();

}  // namespace shakedown
