* Square-law transistors with round figures for 0.18 um and 1.8 V. They describe no foundry's process.
.model generic_n nmos level=1 vto=0.45 kp=170u gamma=0.4 lambda=0.1 tox=4n
+ cgso=0.4n cgdo=0.4n cj=1m
.model generic_p pmos level=1 vto=-0.45 kp=50u gamma=0.4 lambda=0.1 tox=4n
+ cgso=0.4n cgdo=0.4n cj=1m
