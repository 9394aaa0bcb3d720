// SPDX-License-Identifier: MIT
// Checks that the window fits the bus, and that memory and both rings fit the window. This is what
// keeps every access inside it. The outputs follow the inputs one clock later.
`default_nettype none

module rta_soc_setup_check #(
    parameter int ADDR_BITS   = 40,
    parameter int MEMORY_BITS = 31
) (
    input wire clk_i,

    input wire [63:0] window_base_i,
    input wire [31:0] window_size_i,
    input wire [31:0] memory_size_i,
    input wire [31:0] submission_address_i,
    input wire [31:0] submission_size_i,
    input wire [31:0] completion_address_i,
    input wire [31:0] completion_size_i,

    output logic bad_window_o,
    output logic bad_submission_o,
    output logic bad_completion_o
);
  function automatic logic bad_ring(input logic [31:0] address, input logic [31:0] size,
                                    input logic [31:0] window_size);
    bad_ring = ((address | size) & (rta_soc_pkg::RING_ALIGNMENT - 1)) != 0 || size == 0 ||
        (size & (size - 1)) != 0 || 33'(address) + 33'(size) > 33'(window_size);
  endfunction

  logic misaligned, beyond_bus, memory_too_large;

  assign misaligned = memory_size_i[5:0] != 0 ||
      ((window_base_i[31:0] | window_size_i) & (rta_soc_pkg::WINDOW_ALIGNMENT - 1)) != 0;
  assign beyond_bus = 65'(window_base_i) + 65'(window_size_i) > 65'd1 << ADDR_BITS;
  assign memory_too_large = memory_size_i > window_size_i ||
      33'(memory_size_i) > 33'd1 << MEMORY_BITS;

  always_ff @(posedge clk_i) begin
    bad_window_o <= misaligned || beyond_bus || memory_too_large;
    bad_submission_o <= bad_ring(submission_address_i, submission_size_i, window_size_i);
    bad_completion_o <= bad_ring(completion_address_i, completion_size_i, window_size_i);
  end
endmodule
