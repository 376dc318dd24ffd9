// Memory that only the device has, and a linked global.
#include <omp.h>
#include <stdio.h>
int scale[2] = {3, 4};
#pragma omp declare target link(scale)
int main(void) {
    int device = omp_get_default_device(), host = omp_get_initial_device(), data[16], back[16];
    for (int i = 0; i < 16; i++) data[i] = i;
    int *there = omp_target_alloc(sizeof data, device);
    omp_target_memcpy(there, data, sizeof data, 0, 0, device, host);
#pragma omp target teams distribute parallel for is_device_ptr(there) map(to : scale) num_teams(2)
    for (int i = 0; i < 16; i++) there[i] *= scale[i % 2];
    omp_target_memcpy(back, there, 8 * sizeof(int), 0, 8 * sizeof(int), host, device);
    omp_target_free(there, device);
#pragma omp target data map(tofrom : data)
    {
        int *p = data;
#pragma omp target data use_device_ptr(p)
#pragma omp target is_device_ptr(p)
        p[3] = 77;
    }
    printf("%d %d %d\n", back[0], back[7], data[3]);
}
