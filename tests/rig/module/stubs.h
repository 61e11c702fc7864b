/* SPDX-License-Identifier: GPL-2.0 */
/* The function bodies of stubs. clang-format cannot parse definitions that use them. */
#ifndef RIG_STUBS_H
#define RIG_STUBS_H

/* clang-format off */
#define NOTHING_TO_DO {}
#define SUCCEEDS { return 0; }
#define UNSUPPORTED { return -EOPNOTSUPP; }
#define NOT_ON_THIS_GPU { WARN_ON(1); return -ENODEV; }
/* clang-format on */

#endif
