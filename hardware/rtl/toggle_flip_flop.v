// A T flip-flop with a synchronous clear. A custom cell would take this module's place.
module toggle_flip_flop (
    input  wire clk,
    input  wire clear,
    input  wire t,
    output reg  q
);
  always @(posedge clk)
    if (clear) q <= 1'b0;
    else if (t) q <= !q;
endmodule
