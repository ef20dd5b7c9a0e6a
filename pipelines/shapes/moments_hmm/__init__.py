"""The published method of Qiang, Li, Wang and Yang, and the two that it is compared with."""
