package opencl

import "testing"

func TestSharedLLVMIsRefused(t *testing.T) {
	const comgr, llvm = "7f00-7f10 r-xp /env/lib/libamd_comgr.so.2.8\n", "7f20-7f30 r-xp /env/lib/libLLVM.so.19.1\n"
	for mapped, refused := range map[string]bool{"": false, comgr: false, llvm: false, comgr + llvm: true} {
		if err := clashIn([]byte(mapped)); (err != nil) != refused {
			t.Errorf("with %q: %v", mapped, err)
		}
	}
}
