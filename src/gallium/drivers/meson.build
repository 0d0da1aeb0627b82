dep_drivers = dep_aux
