INC count
