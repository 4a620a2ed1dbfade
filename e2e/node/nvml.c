// Stands in for libnvidia-ml.so.1 on a node with one GPU. Each function returns 0 for success.
#include <stdio.h>

int nvmlInit_v2(void) { return 0; }

int nvmlShutdown(void) { return 0; }

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) {
    static char only;
    *device = &only;
    return 0;
}

int nvmlDeviceGetUUID(void *device, char *uuid, unsigned size) {
    snprintf(uuid, size, "GPU-0b5e55ed-0000-4000-8000-000000000001");
    return 0;
}
