// SPDX-License-Identifier: MIT
#include "scene/call.h"

void call_begin(struct call *call)
{
	call->error = (struct rta_error){ 0 };

	/* The C locale is a constant of libc, so making it cannot fail. */
	call->locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
	fegetenv(&call->fenv);
	fesetenv(FE_DFL_ENV);
}

int call_end(struct call *call, int ret, struct rta_error *error)
{
	fesetenv(&call->fenv);
	freelocale(uselocale(call->locale));
	if (ret && error) {
		*error = call->error;
		error->code = ret;
	}
	return ret;
}
