/* This header goes once the gate has stopped using it. */
#ifndef CONTROL_ACTIONS_INFERENCE_H
#define CONTROL_ACTIONS_INFERENCE_H

#include "control/actions/control.h"

#define control_judge(control, process) roles_decide(control_roles(control), process)

#endif
