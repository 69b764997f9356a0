// A stand-in for DTK's hiprtc. Like AMD's, it kills the process when given a target
// that it does not know. Its "code" is the source, and then the number of the
// compilation.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int hiprtcResult;
typedef void *hiprtcProgram;

enum { OK, REFUSED = 6, SIZE = 256 };

const char *hiprtcGetErrorString(hiprtcResult code) { return "refused"; }

hiprtcResult hiprtcCreateProgram(hiprtcProgram *p, const char *text, const char *name, int count, const char **headers, const char **names) {
	static int compilations;
	snprintf((char *)(*p = malloc(SIZE)), SIZE, "%s %d", text, ++compilations);
	return OK;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram p, int count, const char **options) {
	if (!strstr(options[count - 1], "--gpu-architecture=gfx936") && !strstr(options[count - 1], KNOWN)) abort();
	return strcmp(options[0], "--hiprtc-no-builtin-header") && !strstr(p, "nonsense") ? OK : REFUSED;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *p) { free(*p); return OK; }
hiprtcResult hiprtcGetCodeSize(hiprtcProgram p, size_t *size) { *size = strlen((char *)p); return OK; }
hiprtcResult hiprtcGetCode(hiprtcProgram p, char *code) { memcpy(code, p, strlen((char *)p)); return OK; }
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram p, size_t *size) { *size = 0; return OK; }
hiprtcResult hiprtcGetProgramLog(hiprtcProgram p, char *log) { return OK; }

#ifdef COMGR
int amd_comgr_create_action_info(size_t *info) { *info = 1; return OK; }
int amd_comgr_action_info_set_isa_name(size_t info, const char *name) { return strcmp(name, "amdgcn-amd-amdhsa--" KNOWN) != 0; }
int amd_comgr_destroy_action_info(size_t info) { return OK; }
#endif
