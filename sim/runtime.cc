// SPDX-License-Identifier: MIT
/* Verilator's run-time library, compiled once for all models. */
#include <verilated.cpp>
#include <verilated_threads.cpp>
#include <verilated_vcd_c.cpp>
