-- Stands in for PowerCenter's run of the workflow for 14 March.
INSERT INTO SALES VALUES (2, 102, 5.25), (3, 103, 120);
