// Answers every request on port 8000 with its environment. In a pod's sandbox, which has no HOSTNAME, it only waits.
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern char **environ;

static void stop(int signal) { _exit(0); }

// A Service goes on sending requests for a moment after a pod is told to end. Only a test of that sets LINGER.
static void linger(int signal) { alarm(atoi(getenv("LINGER"))); }

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, stop);
    signal(SIGTERM, getenv("LINGER") ? linger : stop);
    while (!getenv("HOSTNAME")) pause();

    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(8000)};
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 64)) {
        perror("cannot listen");
        return 1;
    }
    for (;;) {
        char request[4096];
        int client = accept(listener, NULL, NULL);
        if (read(client, request, sizeof request) > 0) {
            dprintf(client, "HTTP/1.0 200 OK\r\n\r\n");
            for (char **variable = environ; *variable; variable++) dprintf(client, "%s\n", *variable);
        }
        close(client);
    }
}
