<?xml version="1.0" encoding="UTF-8"?>
<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <!-- <property><name>hive.metastore.uris</name><value>thrift://retired:9083</value></property> -->
  <property>
    <name>hive.metastore.uris</name>
    <value>
      thrift://hms-1.${lake.domain}:9083,
      thrift://hms-2.${lake.domain}:9083
    </value>
    <description>Où sont les métastores</description>
  </property>
  <property>
    <name>lake.domain</name>
    <value>lake.test</value>
  </property>
  <property>
    <name>hive.metastore.sasl.enabled</name>
    <value>true</value>
  </property>
  <property>
    <name>hive.metastore.kerberos.principal</name>
    <value>metastore/_HOST@LAKE.TEST</value>
  </property>
  <property>
    <name>hive.metastore.client.socket.timeout</name>
    <value>300</value>
  </property>
  <property>
    <name>hive.exec.scratchdir</name>
    <value>/tmp/${system:user.name}</value>
  </property>
</configuration>
