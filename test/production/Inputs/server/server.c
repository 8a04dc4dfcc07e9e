// Serves libstore on the local socket that its argument names, a line at a time.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

long answer(char *line);

unsigned long checksum(unsigned long sum, unsigned char byte) {
  sum ^= byte;
  for (; byte; byte >>= 1)
    if (sum & 1)
      sum = sum / 3 ^ 0xc96c5795d7870f42;
    else
      sum >>= 1;
  return sum;
}

static void serve(int client) {
  FILE *in = fdopen(client, "r"), *out = fdopen(dup(client), "w");
  for (char line[200]; fgets(line, sizeof line, in);)
    fprintf(out, "%ld\n", answer(line));
  fclose(out);
  fclose(in);
}

int main(int argc, char **argv) {
  // Where Yama is on, this lets a recorder that is not its parent read it.
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  signal(SIGPIPE, SIG_IGN);
  struct sockaddr_un address = {AF_UNIX};
  strncpy(address.sun_path, argv[argc - 1], sizeof address.sun_path - 1);
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
      listen(listener, 8) != 0)
    return perror(address.sun_path), 1;
  for (int client; (client = accept(listener, 0, 0)) >= 0;)
    serve(client);
}
