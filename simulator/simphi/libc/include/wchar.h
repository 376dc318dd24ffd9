#pragma once
#include <stddef.h>
#include <stdio.h>
typedef unsigned wint_t;
