// SPDX-License-Identifier: MIT
// Registers in the ECP5's input cells, each behind the cell's delay line. Their timing does not
// depend on placement.
`default_nettype none

module rta_ecp5_inputs #(
    parameter int WIDTH       = 1,
    parameter int DELAY_STEPS = 0   // of about 25 ps, up to 127
) (
    input  wire              clk_i,
    input  wire  [WIDTH-1:0] pins_i,
    output logic [WIDTH-1:0] data_o
);
  for (genvar i = 0; i < WIDTH; i++) begin : g_pin
    logic delayed;

    DELAYG #(
        .DEL_MODE ("USER_DEFINED"),
        .DEL_VALUE(DELAY_STEPS)
    ) delay (
        .A(pins_i[i]),
        .Z(delayed)
    );

    IFS1P3BX register (
        .SCLK(clk_i),
        .SP  (1'b1),
        .PD  (1'b0),
        .D   (delayed),
        .Q   (data_o[i])
    );
  end
endmodule
