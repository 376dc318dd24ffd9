#define ENOMEM 12
#define EINVAL 22
