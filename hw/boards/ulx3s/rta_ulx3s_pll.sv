// SPDX-License-Identifier: MIT
// The ECP5's PLL. The loop filter's settings are those that ecppll chooses.
`default_nettype none

module rta_ulx3s_pll (
    input  wire  oscillator_i,
    output logic core_clk_o,
    output logic sdram_clk_o,
    output logic locked_o
);
  localparam int OSCILLATOR_HZ = 25_000_000;

  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .CLKI_DIV    (1),
      .FEEDBK_PATH ("CLKOP"),
      .CLKFB_DIV   (rta_ulx3s_pkg::SDRAM_HZ / OSCILLATOR_HZ),
      .CLKOP_ENABLE("ENABLED"),
      .CLKOP_DIV   (rta_ulx3s_pkg::SDRAM_DIVIDER),
      .CLKOP_CPHASE(rta_ulx3s_pkg::SDRAM_DIVIDER - 1),
      .CLKOS_ENABLE("ENABLED"),
      .CLKOS_DIV   (rta_ulx3s_pkg::CORE_DIVIDER),
      .CLKOS_CPHASE(rta_ulx3s_pkg::CORE_DIVIDER - 1)
  ) pll (
      .CLKI        (oscillator_i),
      .CLKFB       (sdram_clk_o),
      .CLKOP       (sdram_clk_o),
      .CLKOS       (core_clk_o),
      .LOCK        (locked_o),
      .RST         (1'b0),
      .STDBY       (1'b0),
      .PHASESEL0   (1'b0),
      .PHASESEL1   (1'b0),
      .PHASEDIR    (1'b1),
      .PHASESTEP   (1'b1),
      .PHASELOADREG(1'b1),
      .PLLWAKESYNC (1'b0),
      .ENCLKOP     (1'b0)
  );
endmodule
