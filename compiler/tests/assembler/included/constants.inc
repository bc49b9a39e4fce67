.const THREE = 3
