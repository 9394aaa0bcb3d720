// SPDX-License-Identifier: MIT
// The board's clocks. The PLL, the timing constraints and the virtual board follow from these.
`default_nettype none

package rta_ulx3s_pkg;
  localparam int VCO_HZ = 600_000_000;
  localparam int CORE_DIVIDER = 12;
  localparam int SDRAM_DIVIDER = 6;  // must leave a multiple of 25 MHz, and 100 MHz at most
  localparam int CORE_HZ = VCO_HZ / CORE_DIVIDER;
  localparam int SDRAM_HZ = VCO_HZ / SDRAM_DIVIDER;
endpackage
