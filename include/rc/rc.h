/* The whole interface of rc_ensemble's libraries; docs/library.md gives the rules that all of it
 * follows. Arrays are row-major, and a series has one row for each time. */
#pragma once

#include "clusters.h"
#include "criticality.h"
#include "dde.h"
#include "fit.h"
#include "forecast.h"
#include "reservoir.h"
#include "result.h"
