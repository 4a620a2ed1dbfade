// Stands in for nvidia-imex, and under a name that ends in -ctl for nvidia-imex-ctl, which asks whether the first runs.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const running = "/imexd/imex.pid";

int main(int count, char **arguments) {
    if (strstr(arguments[0], "-ctl")) {
        // Asked through a socket, it speaks for the host's own IMEX, which is always ready here.
        int ready = strncmp(arguments[count - 1], "--u=", 4) == 0, id;
        FILE *file = fopen(running, "r");
        ready |= file && fscanf(file, "%d", &id) == 1 && kill(id, 0) == 0;
        puts(ready ? "READY" : "NOT READY");
        return !ready;
    }

    // The daemon sends this when its peers change.
    signal(SIGUSR1, SIG_IGN);
    FILE *file = fopen(running, "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file)) {
        perror(running);
        return 1;
    }
    // Outside a container, nothing else would end it with a daemon that is killed.
    for (pid_t daemon = getppid(); getppid() == daemon;) usleep(200000);
    return 0;
}
