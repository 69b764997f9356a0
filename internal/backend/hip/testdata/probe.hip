// probe shows how a launch reached the GPU. Each thread stores the value and the
// launch's shape as seven words; given a value of zero, it also reports a fault at
// the second site, with the operands -5 and 9.
struct Fault { unsigned site; long long x, y; };

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 210)))
void probe(unsigned long long *out, unsigned long long value, volatile Fault *fault) {
	out[0] = value;
	out[4] = __builtin_amdgcn_workgroup_size_x();
	out[5] = __builtin_amdgcn_workgroup_size_y();
	out[6] = __builtin_amdgcn_workgroup_size_z();
	out[1] = __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x();
	out[2] = __builtin_amdgcn_grid_size_y() / __builtin_amdgcn_workgroup_size_y();
	out[3] = __builtin_amdgcn_grid_size_z() / __builtin_amdgcn_workgroup_size_z();
	if (value == 0) fault->site = 2, fault->x = -5, fault->y = 9;
}
