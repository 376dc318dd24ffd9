#pragma once
typedef enum { TARGET_NONE, TARGET_HOST, TARGET_MIC } TARGET_TYPE;
typedef enum {
    OFFLOAD_SUCCESS, OFFLOAD_DISABLED, OFFLOAD_UNAVAILABLE,
    OFFLOAD_OUT_OF_MEMORY, OFFLOAD_PROCESS_DIED, OFFLOAD_ERROR
} _Offload_result;
typedef struct {
    _Offload_result result;
    int device_number;
    size_t data_sent, data_received;
} _Offload_status;
#define OFFLOAD_STATUS_INITIALIZER { OFFLOAD_DISABLED, -1, 0, 0 }
#define OFFLOAD_STATUS_INIT(status) ((status).result = OFFLOAD_DISABLED)
#define OFFLOAD_REPORT_OFF 0
#define OFFLOAD_REPORT_ON 1
