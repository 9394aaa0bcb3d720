// SPDX-License-Identifier: MIT
// Round-robin arbiter.
//
// grant_o (one-hot, or zero without a request) and index_o follow request_i
// combinationally. At an edge with taken_i the winner goes to the back of the
// line. Until then it keeps the grant for as long as it asks, so a stream that
// is chosen by grant_o stays stable while it stalls.
`default_nettype none

module rta_arbiter #(
    parameter int PORTS = 2  // at least 2
) (
    input  wire                      clk_i,
    input  wire                      rst_i,
    input  wire  [        PORTS-1:0] request_i,
    input  wire                      taken_i,
    output logic [        PORTS-1:0] grant_o,
    output logic [$clog2(PORTS)-1:0] index_o
);
  logic [PORTS-1:0] ahead;  // the ports that come before the line wraps round to port 0
  logic [PORTS-1:0] contenders, from_winner;

  assign contenders = (request_i & ahead) != '0 ? request_i & ahead : request_i;

  always_comb begin
    index_o = '0;
    for (int i = PORTS - 1; i >= 0; i--) if (contenders[i]) index_o = i[$clog2(PORTS)-1:0];
  end

  assign from_winner = {PORTS{1'b1}} << index_o;
  assign grant_o = contenders & ~(from_winner << 1);

  always_ff @(posedge clk_i) begin
    if (request_i != '0) ahead <= taken_i ? from_winner << 1 : from_winner;
    if (rst_i) ahead <= '0;
  end

`ifndef SYNTHESIS
  rta_assert grants_one_that_asks (
      clk_i, rst_i, request_i == '0 || (grant_o & request_i) == PORTS'(1) << index_o);
`endif
endmodule
