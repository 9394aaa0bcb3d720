// SPDX-License-Identifier: MIT
// Registers in the ECP5's input cells, whose timing does not depend on placement.
`default_nettype none

module rta_ecp5_inputs #(
    parameter int WIDTH = 1
) (
    input  wire              clk_i,
    input  wire  [WIDTH-1:0] pins_i,
    output logic [WIDTH-1:0] data_o
);
  for (genvar i = 0; i < WIDTH; i++) begin : g_pin
    IFS1P3BX register (
        .SCLK(clk_i),
        .SP  (1'b1),
        .PD  (1'b0),
        .D   (pins_i[i]),
        .Q   (data_o[i])
    );
  end
endmodule
