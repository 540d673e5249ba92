<configuration>
  <property><name>yarn.scheduler.capacity.legacy-queue-mode.enabled</name><value>false</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>fixed,half,default</value></property>
  <property><name>yarn.scheduler.capacity.root.fixed.capacity</name><value>[memory=30000,vcores=12]</value></property>
  <property><name>yarn.scheduler.capacity.root.half.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>1w</value></property>
</configuration>
