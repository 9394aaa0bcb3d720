// SPDX-License-Identifier: MIT
// Registers in the ECP5's output cells, whose timing does not depend on placement.
// They are high from configuration until the first clock.
`default_nettype none

module rta_ecp5_outputs #(
    parameter int WIDTH = 1
) (
    input  wire              clk_i,
    input  wire  [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] pins_o
);
  for (genvar i = 0; i < WIDTH; i++) begin : g_pin
    // Each pin needs its own, even where they all take the same signal.
    (* keep *)
    OFS1P3BX register (
        .SCLK(clk_i),
        .SP  (1'b1),
        .PD  (1'b0),
        .D   (data_i[i]),
        .Q   (pins_o[i])
    );
  end
endmodule
