#pragma once
#include <stdlib.h>
typedef enum { HBW_POLICY_BIND = 1, HBW_POLICY_PREFERRED, HBW_POLICY_INTERLEAVE, HBW_POLICY_BIND_ALL } hbw_policy_t;
typedef enum { HBW_PAGESIZE_4KB = 1, HBW_PAGESIZE_2MB, HBW_PAGESIZE_1GB, HBW_PAGESIZE_1GB_STRICT } hbw_pagesize_t;
#define hbw_get_policy() ((hbw_policy_t)hbw_get_policy())
