#pragma once
#ifndef __cplusplus
typedef int wchar_t;
#endif
typedef struct { double __widest __attribute__((aligned(16))); } max_align_t;
