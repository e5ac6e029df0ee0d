// The warp kernels of programs/gpu_kernels.h, written by hand for sub-groups of 8. Each work-item carries four lanes.

#define KERNEL kernel __attribute__((intel_reqd_sub_group_size(8)))

static int first_thread(void) { return get_group_id(0) * 256 + get_sub_group_id() * 32 + get_sub_group_local_id(); }

// The lanes that are 16 and 8 apart lie in one work-item.
static void store_sum(global int *out, const int lanes[4]) {
  int sum = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
  for (int distance = 4; distance > 0; distance /= 2)
    sum += sub_group_shuffle(sum, (get_sub_group_local_id() + distance) % 8);
  if (get_sub_group_local_id() == 0)
    out[first_thread() / 32] = sum;
}

KERNEL void guarded_warp_sum(global int *out, global const int *in, int n) {
  int first = first_thread(), lanes[4];
  if (!sub_group_any(first < n))
    return;
  for (int k = 0; k < 4; k++)
    lanes[k] = first + 8 * k < n ? in[first + 8 * k] : 0;
  store_sum(out, lanes);
}

KERNEL void grid_stride_warp_sum(global int *out, global const int *in, int n) {
  int lanes[4] = {0, 0, 0, 0};
  for (int first = first_thread(); first < n; first += get_num_groups(0) * 256)
    for (int k = 0; k < 4; k++)
      lanes[k] += first + 8 * k < n ? in[first + 8 * k] : 0;
  store_sum(out, lanes);
}
