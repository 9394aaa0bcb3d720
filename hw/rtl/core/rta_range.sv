// SPDX-License-Identifier: MIT
// Checks that a command's range of bytes is aligned and lies in memory.
//
// The outputs are right after two clocks with check_i and steady inputs, and then hold.
`default_nettype none

module rta_range #(
    parameter int ADDR_BITS  = 25,
    parameter int ALIGN_BITS = 4    // low bits of the address and the length that must be zero
) (
    input  wire                  clk_i,
    input  wire                  check_i,
    input  wire  [  ADDR_BITS:0] memory_size_i,
    input  wire  [         63:0] address_i,
    input  wire  [         63:0] length_i,
    output logic                 bad_o,
    output logic [ADDR_BITS+1:4] end_o           // the granule after the last
);
  localparam logic [63:0] USABLE = (64'd2 << ADDR_BITS) - (64'd1 << ALIGN_BITS);

  logic stray_bits;

  always_ff @(posedge clk_i)
    if (check_i) begin
      stray_bits <= ((address_i | length_i) & ~USABLE) != '0;
      end_o <= {1'b0, address_i[ADDR_BITS:4]} + {1'b0, length_i[ADDR_BITS:4]};
      bad_o <= stray_bits || {end_o, 4'b0} > {1'b0, memory_size_i};
    end
endmodule
