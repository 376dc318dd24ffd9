schedule: static,1
