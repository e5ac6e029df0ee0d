// The kernels of programs/gpu_kernels.h, written by hand for sub-groups of 8. Each invocation carries four lanes.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Numbers { int at[]; };
layout(push_constant) uniform Arguments { Numbers sums, terms; int n; };

shared int cells[256];

int first_thread() { return int(gl_WorkGroupID.x * 256 + gl_SubgroupID * 32 + gl_SubgroupInvocationID); }

int term(int i) { return i < n ? terms.at[i] : 0; }

int four_terms(int first) { return (term(first) + term(first + 16)) + (term(first + 8) + term(first + 24)); }

void store_sum(int own) {
  int sum = subgroupAdd(own);
  if (gl_SubgroupInvocationID == 0 && first_thread() < n)
    sums.at[first_thread() / 32] = sum;
}

void guarded_warp_sum() { store_sum(four_terms(first_thread())); }

void grid_stride_warp_sum() {
  int sum = 0;
  for (int first = first_thread(); first < n; first += int(gl_NumWorkGroups.x) * 256)
    sum += four_terms(first);
  store_sum(sum);
}

void guarded_tree() {
  int t = first_thread() % 256;
  for (int k = 0; k < 32; k += 8)
    cells[t + k] = term(first_thread() + k);
  barrier();
  for (int reach = 128; reach > 0; reach /= 2) {
    if (t < reach)
      for (int k = 0; k < 32; k += 8)
        if (t + k < reach)
          cells[t + k] += cells[t + k + reach];
    barrier();
  }
  if (t == 0)
    sums.at[gl_WorkGroupID.x] = cells[0];
}

void main() { KERNEL(); }
