// Runs a command with no capabilities and no right to real-time priority, as an
// ordinary user's are. It keeps its user ID, so that it can reach the test's files.

#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int Count, char **Words) {
  if (geteuid() == 0 && prctl(PR_SET_SECUREBITS, SECBIT_NOROOT) != 0)
    return 1;
  setrlimit(RLIMIT_RTPRIO, &(struct rlimit){0, 0});
  return execvp(Words[1], Words + 1);
}
