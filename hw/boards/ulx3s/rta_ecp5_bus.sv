// SPDX-License-Identifier: MIT
// Two-way pins with input, output and direction all registered in the ECP5's I/O cells.
`default_nettype none

module rta_ecp5_bus #(
    parameter int WIDTH       = 1,
    parameter int DELAY_STEPS = 0   // of the inputs, as in rta_ecp5_inputs
) (
    input  wire              clk_i,
    input  wire              drive_i,
    input  wire  [WIDTH-1:0] data_i,
    output logic [WIDTH-1:0] data_o,
    inout  wire  [WIDTH-1:0] pins_io
);
  logic [WIDTH-1:0] floating, to_pins, from_pins;

  rta_ecp5_outputs #(
      .WIDTH(2 * WIDTH)
  ) outputs (
      .clk_i,
      .data_i({{WIDTH{!drive_i}}, data_i}),
      .pins_o({floating, to_pins})
  );

  rta_ecp5_inputs #(
      .WIDTH      (WIDTH),
      .DELAY_STEPS(DELAY_STEPS)
  ) inputs (
      .clk_i,
      .pins_i(from_pins),
      .data_o
  );

  for (genvar i = 0; i < WIDTH; i++) begin : g_pin
    BB buffer (
        .T(floating[i]),
        .I(to_pins[i]),
        .O(from_pins[i]),
        .B(pins_io[i])
    );
  end
endmodule
