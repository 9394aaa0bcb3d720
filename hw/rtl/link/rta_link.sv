// SPDX-License-Identifier: MIT
// The board's end of the link (docs/link.md): the core's two streams, carried in
// frames over whichever of two byte ports brought the last RESET frame.
//
// Bytes are taken in at up to one a clock on each port, without back-pressure.
// core_rst_o is high during rst_i and for four clocks after each RESET frame.
`default_nettype none

module rta_link #(
    parameter int INBOX_BYTES  = 16384,  // the host's credit: it must cover a USB round trip
    parameter int OUTBOX_BYTES = 16384   // what the host has not acknowledged: the same
) (
    input  wire          clk_i,
    input  wire          rst_i,
    input  wire  [  1:0] rx_valid_i,
    input  wire  [ 15:0] rx_data_i,
    output logic [  1:0] tx_valid_o,
    input  wire  [  1:0] tx_ready_i,
    output logic [  7:0] tx_data_o,
    output logic         tx_flush_o,       // the host waits for this byte
    output logic         core_rst_o,
    input  wire          core_working_i,   // a sign of life that the streams do not show
    output logic         m_axis_tvalid_o,
    input  wire          m_axis_tready_i,
    output logic [127:0] m_axis_tdata_o,
    input  wire          s_axis_tvalid_i,
    output logic         s_axis_tready_o,
    input  wire  [127:0] s_axis_tdata_i,
    input  wire          s_axis_tlast_i,
    output logic [  1:0] connected_o,      // by port
    output logic         damaged_o         // this connection has lost a frame, in either direction
);
  // Each port has a decoder of its own, so that noise on one cannot disturb the other.
  logic [255:0] headers;
  logic [ 15:0] payloads;
  logic [1:0] payload_valid, frame_end, frame_good, reset_asked;

  for (genvar i = 0; i < 2; i++) begin : g_port
    rta_link_decoder decoder (
        .clk_i,
        .rst_i,
        .valid_i        (rx_valid_i[i]),
        .data_i         (rx_data_i[8*i+:8]),
        .header_o       (headers[128*i+:128]),
        .payload_valid_o(payload_valid[i]),
        .payload_o      (payloads[8*i+:8]),
        .end_o          (frame_end[i]),
        .good_o         (frame_good[i])
    );
    assign reset_asked[i] = frame_good[i] && headers[128*i+:8] == rta_link_pkg::KIND_RESET;
  end

  /* verilator lint_off UNUSEDSIGNAL */
  rta_link_pkg::header_t frame;  // some fields have a meaning in replies only
  /* verilator lint_on UNUSEDSIGNAL */
  rta_link_pkg::header_t reply;
  logic [31:0] connection;
  logic [15:0] received, limit, limit_told, sent, acknowledged;
  logic [7:0] refused_round, reply_round, wanted_round, length;
  logic [2:0] resetting;
  logic port, ours, in_order, overflow, working;
  logic reply_owed, credit_owed, data_due, answer_ends, encoder_idle, start, rewind;

  assign port = connected_o[1];
  assign frame = port ? headers[255:128] : headers[127:0];
  assign ours = |(frame_good & connected_o) && frame.connection == connection &&
      (frame.kind == rta_link_pkg::KIND_DATA || frame.kind == rta_link_pkg::KIND_POLL);
  assign in_order = frame.position == received && !overflow;
  assign rewind = encoder_idle && reply_round != wanted_round;
  assign start = encoder_idle && !rewind && !core_rst_o && (reply_owed || credit_owed || data_due);
  assign reply = {
    reply_round,
    rta_link_pkg::VERSION,
    limit,
    received,
    sent,
    connection,
    8'(working),
    refused_round,
    length,
    rta_link_pkg::KIND_REPLY
  };

  always_ff @(posedge clk_i) begin
    {core_rst_o, resetting} <= {resetting, 1'b0};
    credit_owed <= limit - limit_told >= 16'(INBOX_BYTES / 16 / 4);

    if (start) begin
      limit_told <= limit;
      {reply_owed, working} <= '0;
    end
    if (core_working_i) working <= 1'b1;
    if (ours && (!in_order || frame.kind == rta_link_pkg::KIND_POLL)) reply_owed <= 1'b1;
    if (ours && !in_order) refused_round <= frame.round;
    // A frame that is out of order still says truly what the host has received.
    if (ours) {acknowledged, wanted_round} <= {frame.received, frame.reply_round};
    if (rewind) reply_round <= wanted_round;
    if (rewind || |(frame_end & ~frame_good & connected_o)) damaged_o <= 1'b1;

    if (core_rst_o) begin
      {acknowledged, refused_round, reply_round, wanted_round} <= '0;
      {working, credit_owed, damaged_o} <= '0;
      limit_told <= limit;
      reply_owed <= |connected_o;
    end
    if (|reset_asked) begin
      connected_o <= reset_asked[0] ? 2'b01 : 2'b10;
      connection  <= reset_asked[0] ? headers[32+:32] : headers[128+32+:32];
    end
    if (|reset_asked || rst_i) {core_rst_o, resetting} <= '1;
    if (rst_i) connected_o <= '0;
  end

  rta_link_inbox #(
      .BYTES(INBOX_BYTES)
  ) inbox (
      .clk_i,
      .rst_i     (core_rst_o),
      .valid_i   (payload_valid[port]),
      .data_i    (payloads[8*port+:8]),
      .end_i     (frame_end[port]),
      .keep_i    (ours && in_order),
      .overflow_o(overflow),
      .received_o(received),
      .limit_o   (limit),
      .valid_o   (m_axis_tvalid_o),
      .ready_i   (m_axis_tready_i),
      .data_o    (m_axis_tdata_o)
  );

  logic [7:0] answer_data;
  logic answer_valid, answer_ready, tx_valid;

  rta_link_outbox #(
      .BYTES(OUTBOX_BYTES)
  ) outbox (
      .clk_i,
      .rst_i         (core_rst_o),
      .valid_i       (s_axis_tvalid_i),
      .ready_o       (s_axis_tready_o),
      .data_i        (s_axis_tdata_i),
      .last_i        (s_axis_tlast_i),
      .acknowledged_i(acknowledged),
      .rewind_i      (rewind),
      .position_o    (sent),
      .length_o      (length),
      .due_o         (data_due),
      .ends_o        (answer_ends),
      .claim_i       (start),
      .valid_o       (answer_valid),
      .ready_i       (answer_ready),
      .data_o        (answer_data)
  );

  rta_link_encoder encoder (
      .clk_i,
      .rst_i          (core_rst_o),
      .idle_o         (encoder_idle),
      .start_i        (start),
      .header_i       (reply),
      .urgent_i       (reply_owed || credit_owed || answer_ends),
      .payload_valid_i(answer_valid),
      .payload_ready_o(answer_ready),
      .payload_i      (answer_data),
      .valid_o        (tx_valid),
      .ready_i        (tx_ready_i[port]),
      .data_o         (tx_data_o),
      .flush_o        (tx_flush_o)
  );

  assign tx_valid_o = connected_o & {2{tx_valid}};
endmodule
