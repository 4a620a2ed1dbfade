/* A stand-in for libnvidia-ml.so.1 that shows GPU_COUNT devices, and prints when it is shut down. */
#include <stdio.h>
#include <stdlib.h>

enum { SUCCESS = 0, UNINITIALIZED = 1, INVALID_ARGUMENT = 2 };

static int started;
static char device;

int nvmlInit_v2(void) {
    started = 1;
    return SUCCESS;
}

int nvmlShutdown(void) {
    started = 0;
    fputs("NVML is shut down\n", stderr);
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = atoi(getenv("GPU_COUNT"));
    return started ? SUCCESS : UNINITIALIZED;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **handle) {
    *handle = &device;
    return index == 0 ? SUCCESS : INVALID_ARGUMENT;
}

int nvmlDeviceGetUUID(void *handle, char *uuid, unsigned length) {
    snprintf(uuid, length, "GPU-stand-in");
    return handle == &device ? SUCCESS : INVALID_ARGUMENT;
}
